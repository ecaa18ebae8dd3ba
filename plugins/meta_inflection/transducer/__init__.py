"""A neural transducer that copies, deletes and inserts letters."""
