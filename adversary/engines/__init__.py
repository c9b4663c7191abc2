"""The engines. Each takes the findings so far and adds to them, and none knows any learner."""
