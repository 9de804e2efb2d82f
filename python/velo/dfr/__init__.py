"""The decoder lab: decoding failure rates (DFR), measured, extrapolated and plotted.

Everything here runs in variable time. The options, counts and files are those of `velo dfr`.

>>> import velo
>>> point = velo.dfr.run(level=1, r=9803, decoder="bgf", iterations=5, trials=2000, seed=1)
>>> point.trials, 0.03 < point.dfr < 0.09
(2000, True)
"""

from velo.dfr._arguments import LabWarning
from velo.dfr._cluster import ClusterError
from velo.dfr._decoding import Decoding
from velo.dfr._fit import Fit, fit, fit_each
from velo.dfr._instances import Diagnosis, Instances, NearCodeword, Outcomes, Step, Trace
from velo.dfr._plot import plot
from velo.dfr._progress import Progress
from velo.dfr._rare import rare
from velo.dfr._results import Estimate, Result, load, save
from velo.dfr._run import run
from velo.dfr._simulator import Simulator, explain
from velo.dfr._sizing import Security, Sizing, security, which_r
from velo.dfr._vet import Feature, Vetting, vet

__all__ = [
    "ClusterError",
    "Decoding",
    "Diagnosis",
    "Estimate",
    "Feature",
    "Fit",
    "Instances",
    "LabWarning",
    "NearCodeword",
    "Outcomes",
    "Progress",
    "Result",
    "Security",
    "Simulator",
    "Sizing",
    "Step",
    "Trace",
    "Vetting",
    "explain",
    "fit",
    "fit_each",
    "load",
    "plot",
    "rare",
    "run",
    "save",
    "security",
    "vet",
    "which_r",
]
