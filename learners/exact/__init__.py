"""The same source with exact fractions for its floats: `0.5`, `1/3` and `v / 3` mean what their author meant.

Functions are compiled again from a rewritten syntax tree, and nothing else in their file runs again. The translator
reads the same tree. A result that has no exact value, such as that of `math.exp`, is refused.
"""
