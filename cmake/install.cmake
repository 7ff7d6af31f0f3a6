# `cmake --install`: the program, and the library as a CMake package that may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(lacuna_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lacuna_cli COMPONENT program)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT program)

# The archive holds the layers' code, so whoever links it needs what they link.
set(linked "")
foreach(layer IN LISTS lacuna_layers)
  get_target_property(libraries ${layer} LINK_LIBRARIES)
  list(APPEND linked ${libraries})
endforeach()
list(REMOVE_DUPLICATES linked)
list(REMOVE_ITEM linked ${lacuna_layers} nlohmann_json::nlohmann_json)
foreach(library IN LISTS linked)
  target_link_libraries(lacuna INTERFACE $<INSTALL_INTERFACE:$<LINK_ONLY:${library}>>)
endforeach()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lacuna)
install(TARGETS lacuna lacuna_simd EXPORT lacuna-targets
        ARCHIVE COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT lacuna-targets NAMESPACE lacuna:: DESTINATION ${package_dir} COMPONENT library)

set(staged ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/lacuna-config.cmake.in ${staged}/lacuna-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${staged}/lacuna-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${staged}/lacuna-config.cmake ${staged}/lacuna-config-version.cmake
        DESTINATION ${package_dir} COMPONENT library)

configure_file(cmake/public-headers.cmake.in ${staged}/public-headers.cmake @ONLY)
install(SCRIPT ${staged}/public-headers.cmake COMPONENT library)

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
endif()
