add_executable(hmm_timer hmm_timer.cpp)
target_link_libraries(hmm_timer PRIVATE cochlet_hmm)
cochlet_warn(hmm_timer)
