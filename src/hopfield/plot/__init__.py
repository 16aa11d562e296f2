"""Pictures of patterns, recalls and networks."""

from hopfield.plot.comparisons import overlaps as overlaps
from hopfield.plot.connections import network as network
from hopfield.plot.connections import weights as weights
from hopfield.plot.films import animation as animation
from hopfield.plot.films import save_gif as save_gif
from hopfield.plot.graphs import state_graph as state_graph
from hopfield.plot.optimization import annealing as annealing
from hopfield.plot.optimization import tour as tour
from hopfield.plot.recalls import MOST_RECALLS as MOST_RECALLS
from hopfield.plot.recalls import energies as energies
from hopfield.plot.recalls import recall as recall
from hopfield.plot.sheets import patterns as patterns
from hopfield.plot.style import picture_format as picture_format
from hopfield.plot.style import save_figure as save_figure
from hopfield.plot.surface import energy_surface as energy_surface
