from .classes import ClassSeparability as ClassSeparability
from .reading import read_points as read_points
from .separation import Separation as Separation
from .separation import separable as separable
