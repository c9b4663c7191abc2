"""What every verdict rests on. Engines propose, and this judges."""
