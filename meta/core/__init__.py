"""What every part of META builds on: documents, edit distance, and plumbing that is public to plugins."""
