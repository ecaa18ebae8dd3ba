from .alphabet import Alphabet as Alphabet
from .distance import PhoneticLevenshteinDistance as PhoneticLevenshteinDistance
from .encoding import WordEncoding as WordEncoding
