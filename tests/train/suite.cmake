target_link_libraries(train_tests PRIVATE ${CMAKE_DL_LIBS})
