"""The Noisy Encoding of Disparity (NED) model of the McGurk effect.

Names load on first use, so that `mcgurk --help` needs no numerical library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
