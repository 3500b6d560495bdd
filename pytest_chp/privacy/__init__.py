"""Finding keys and personal data in text."""
