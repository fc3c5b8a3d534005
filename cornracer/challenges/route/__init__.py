"""Route finding: a map becomes a grid, the grid a graph, and six searches cross the graph."""
