"""The claims about the built-in learners: a module for each part of a source."""
