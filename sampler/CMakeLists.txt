heaproot_layer(sampler USES heapgraph)
