<?php
// Loads the project's classes as Composer's own PHPUnit would, and finds its libraries in Debian's packages.
spl_autoload_register(function (string $class): void {
    $path = '/usr/share/php/' . strtr($class, '\\', '/');
    for ($folder = $path; $folder !== '/usr/share/php'; $folder = dirname($folder)) {
        if (is_file("$folder/autoload.php")) {
            require_once "$folder/autoload.php";
            return;
        }
    }
    if (is_file("$path.php")) {
        require_once "$path.php";
    }
});
require getcwd() . '/vendor/autoload.php';
