from ballast.experiments import Fit as Fit
from ballast.experiments import fit as fit
from ballast.experiments import sweep as sweep
from ballast.filming import picture as picture
from ballast.filming import record as record
from ballast.notebooks import Video as Video
from ballast.stepping import trace as trace
from ballast.takes import take_of as take_of
from ballast.window import show as show
from physics import *  # noqa: F403
from physics.model.events import Event as Event
from physics.model.settings import Camera as Camera
from physics.typed_handles import *  # noqa: F403
from scenes import *  # noqa: F403
