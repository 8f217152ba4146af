from .corpus.corpus import Corpus as Corpus
from .corpus.preparing import prepare as prepare
from .errors import TopoiError as TopoiError
from .reading.sources import read as read
