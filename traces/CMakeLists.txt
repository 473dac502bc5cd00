heaproot_layer(traces USES dumpreader)
