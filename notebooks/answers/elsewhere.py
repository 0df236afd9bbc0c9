def dead_nodes(graph, output):
    needed, to_visit = set(), [output]
    while to_visit:
        node = graph[to_visit.pop()]
        if node.name not in needed:
            needed.add(node.name)
            to_visit += node.inputs
    return {node.name for node in graph.nodes} - needed


jax_traces = 2
