"""Tags words with their types, their roles in the sentence, or any other column of a treebank."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
