"""The learners of Tóth's thesis (2014): the TBL family and inductive CYK."""
