"""Context manifests: what a receiving agent needs and must not see, and the chunks that it was handed."""
