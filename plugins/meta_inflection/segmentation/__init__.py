"""Words into morphemes."""
