# Writes each Markdown page in the folder PAGES to OUTPUT as a C++ pair of its name and its text.
file(GLOB pages "${PAGES}/*.md")
set(pairs "")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM id)
  file(READ "${page}" text)
  string(APPEND pairs "{\"${id}\", R\"markdown(${text})markdown\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${pairs}")
