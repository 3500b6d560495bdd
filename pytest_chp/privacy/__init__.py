"""Finding credentials and personal data, and hiding them. A run does so through its `Redactor`."""
