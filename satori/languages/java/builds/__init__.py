"""The modules of Maven's and Gradle's builds, and what each depends on."""
