from . import experiments as experiments
from . import plot as plot
from . import rules as rules
from .core.errors import CapacityError as CapacityError
from .core.errors import HopfieldError as HopfieldError
from .core.errors import InputError as InputError
from .core.errors import LimitError as LimitError
from .core.version import __version__ as __version__
