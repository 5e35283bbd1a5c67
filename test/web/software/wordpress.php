<?php
// Debian's WordPress with a database of its own. Run as a script, it installs a blog and fills it from known.json.
// Under `php -S`, it serves that blog. It is kept from calling out, and its pages name no outside avatar.
$folder = getenv('SITE_FOLDER');
define('ABSPATH', '/usr/share/wordpress/');
define('WP_CONTENT_DIR', '/var/lib/wordpress/wp-content');
define('WP_HOME', getenv('SITE_URL'));
define('WP_SITEURL', getenv('SITE_URL'));
define('DB_NAME', 'blog');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', "localhost:$folder/db.sock");
define('DB_CHARSET', 'utf8mb4');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('WP_USE_THEMES', true);
define('WP_DEFAULT_THEME', getenv('SITE_THEME'));
$table_prefix = 'wp_';
error_reporting(E_ERROR);
function wp_mail() { return true; }
function wp_install_defaults() {}

if (PHP_SAPI !== 'cli') {
    require ABSPATH . 'wp-settings.php';
    wp();
    require ABSPATH . WPINC . '/template-loader.php';
    return;
}

$_SERVER['HTTP_HOST'] = parse_url(WP_HOME, PHP_URL_HOST);
(new mysqli('localhost', 'root', '', '', 0, "$folder/db.sock"))->query('CREATE DATABASE IF NOT EXISTS blog');
define('WP_INSTALLING', true);
require ABSPATH . 'wp-settings.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
if (!is_blog_installed()) {
    wp_install('Allotment notes', 'keeper', 'keeper@example.org', true);
    foreach (['show_avatars' => 0, 'use_smilies' => 0, 'posts_per_page' => 5, 'default_pingback_flag' => 0] as $name => $value) {
        update_option($name, $value);
    }
    $wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
    update_option('rewrite_rules', '');
    wp_insert_term('Garden', 'category');
}
$when = fn($post) => gmdate('Y-m-d H:i:s', strtotime($post['date']));
foreach (json_decode(file_get_contents("$folder/known.json"), true) as $thread) {
    $first = array_shift($thread['posts']);
    $author = username_exists($first['author']) ?: wp_create_user($first['author'], wp_generate_password());
    $id = get_page_by_title($thread['title'], OBJECT, 'post')->ID ?? wp_insert_post([
        'post_title' => $thread['title'], 'post_content' => $first['text'], 'post_author' => $author,
        'post_date' => $when($first), 'post_status' => 'publish', 'comment_status' => 'open',
    ]);
    foreach (array_slice($thread['posts'], get_comments(['post_id' => $id, 'count' => true])) as $reply) {
        wp_insert_comment([
            'comment_post_ID' => $id, 'comment_author' => $reply['author'], 'comment_content' => $reply['text'],
            'comment_date' => $when($reply), 'comment_date_gmt' => $when($reply),
        ]);
    }
}
