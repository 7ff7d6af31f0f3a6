# The umbrella header needs every layer, so it lives in the last one and is also <lacuna/lacuna.h>.
file(CREATE_LINK ${CMAKE_CURRENT_LIST_DIR}/lacuna.h ${include_root}/lacuna/lacuna.h SYMBOLIC)
