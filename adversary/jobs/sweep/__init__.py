"""Many games at once: a grid of parameters, run on any Executor and saved as it goes."""
