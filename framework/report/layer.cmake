# The report's page is assembled from page/ and compiled in, so a run needs no files to write one.
foreach(part report.html report.css charts.js plots.js tasks.js report.js)
  set(path ${CMAKE_CURRENT_LIST_DIR}/page/${part})
  string(MAKE_C_IDENTIFIER ${part} variable)
  file(READ ${path} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
string(CONFIGURE "${report_html}" page @ONLY)
set(generated ${PROJECT_BINARY_DIR}/generated/report)
file(CONFIGURE OUTPUT ${generated}/report_page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

target_include_directories(${target} PRIVATE ${generated})
