"""Documents, the builders that make them from files, and corpora (Tóth 2014, section 5.3.1)."""
