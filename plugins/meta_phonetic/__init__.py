"""Letters as points: phonetic features, the alphabet that they give, and distances and encodings of words."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
