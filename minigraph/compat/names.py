"""All the names of each version as a table: namespace ("" is the top level) → name → member."""

from minigraph.compat import v1, v2
from minigraph.namespace import names_in

# The alias for `import tensorflow` takes only namespaces one level deep.
VERSION_1 = {path: names for path, names in names_in(v1).items() if "." not in path}
VERSION_2 = {path: names for path, names in names_in(v2).items() if "." not in path}
