# What libclc lacks, compiled to bitcode.
