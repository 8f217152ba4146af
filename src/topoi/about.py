"""The installed version. Looking it up is slow, so it has a module to itself."""

from importlib.metadata import version

__version__ = version("topoi")
