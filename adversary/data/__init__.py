"""Reading labelled examples from the files that people have."""
