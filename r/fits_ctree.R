# party numbers nodes depth first, so a node's left child is the next one. For each node this gives
# its right child and its split variable (0 in a leaf), and a row of its predictors' statistics.
fit_numbers.BinaryTree <- function(fit) {
  below <- function(node) c(list(node), if (!node$terminal) c(below(node$left), below(node$right)))
  nodes <- below(fit@tree)
  unless_leaf <- function(get) vapply(nodes, function(node) if (node$terminal) 0 else get(node), 0)
  list(
    leaf = as.integer(fit@where),
    right = unless_leaf(function(node) node$right$nodeID),
    variable = unless_leaf(function(node) node$psplit$variableID),
    statistics = unname(unlist(lapply(nodes, function(node) node$criterion$statistic)))
  )
}
