"""Text mining: filters that make new documents, and analyzers that make tables and figures of a corpus."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
