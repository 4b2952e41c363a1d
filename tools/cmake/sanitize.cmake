# GPULAB_SANITIZE. Students' code is left as it is, but it links the kit's libraries, and so needs the
# sanitizers' too.

set(checks -fsanitize=address,undefined,float-cast-overflow)
# LLVM has no run-time type information for the vptr check to read.
add_compile_options(${checks} -fno-sanitize=vptr -fno-sanitize-recover=all -g1)
add_compile_definitions(_GLIBCXX_ASSERTIONS)

# Crashes are the judge's to explain, and drivers leak. It is compiled in, because confined code gets
# no variables.
set(options "${PROJECT_BINARY_DIR}/lib/gpulab/sanitizer_options")
file(WRITE "${options}.c" [[__attribute__((weak)) const char* __asan_default_options(void) {
    return "detect_leaks=0:verify_asan_link_order=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:"
           "use_sigaltstack=0:allocator_may_return_null=1:quarantine_size_mb=32";
}]])
execute_process(COMMAND "${CMAKE_C_COMPILER}" -fPIC -c "${options}.c" -o "${options}.o"
    COMMAND_ERROR_IS_FATAL ANY)
add_link_options(${checks} "${options}.o")
list(PREPEND GPULAB_SYSTEM_LIBRARIES "${options}.o" -lasan -lubsan)

# LLVM's headers would poison memory that its library, which is not sanitized, then uses.
cmake_language(DEFER CALL target_compile_options gpulab_compiler PRIVATE -fno-sanitize=address)
