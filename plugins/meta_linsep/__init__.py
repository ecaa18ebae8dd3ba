"""Whether sets of points can be parted by a hyperplane, with evidence either way."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
