target_link_libraries(io_tests PRIVATE ZLIB::ZLIB)
