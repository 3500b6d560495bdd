"""One reader of sentences, words, values and dates. It does no I/O and imports no other package."""
