"""Experiments: the same evolution over many seeds, with one or two options varied.

`plan` says what to run, `runner` runs it, `saved` is its file, and `statistics`, `tables` and
`figure` report on it.
"""
