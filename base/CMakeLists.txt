heaproot_layer(base)
target_link_libraries(base PUBLIC fmt::fmt tl::expected Threads::Threads)
target_include_directories(base SYSTEM PUBLIC ${UTF8_HEADERS})
