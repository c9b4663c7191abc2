"""Games: a learner, the adversary's choices, and what is counted."""
