"""The list of whole programs."""

import whole_data
import whole_grids
import whole_learning
import whole_particles
from whole_program import SIZES

FIELDS = {"learning": whole_learning, "grids": whole_grids, "particles": whole_particles, "data": whole_data}
PROGRAMS = {program.name: program for field in FIELDS.values() for program in field.PROGRAMS}
PARTS = {name: [program.name for program in field.PROGRAMS] for name, field in FIELDS.items()}
OPTIONS = ["alone", *SIZES]  # with no peers; at one size
