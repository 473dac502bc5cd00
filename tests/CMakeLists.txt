add_executable(heap_listing tools/heap_listing.cpp)
target_link_libraries(heap_listing PRIVATE heapgraph)
