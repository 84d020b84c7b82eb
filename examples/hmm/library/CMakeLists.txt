add_executable(hmm_example main.cpp)
target_link_libraries(hmm_example PRIVATE cochlet::hmm)
cochlet_warn(hmm_example)
