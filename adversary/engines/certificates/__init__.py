"""Writing certificates, and verifying them."""
