"""Times every feature through Python, HTTP and the command line, and prints the tables of docs/speed.md.

python -m benchmarks.features [--write] [WORD ...]

Words choose the rows whose feature or table names one of them, such as `export`, `wide` or `first fit`.
It needs Linux, for the peak memory.
"""
