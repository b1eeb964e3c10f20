// The file that a site's script tag names. Only a classic script can find its own tag, so this one passes the
// tag's settings to a module, and leaves nothing in the site's global scope.
{
  const script = document.currentScript;
  import(new URL("page/embed.js", script.src)).then(({ embed }) => embed({ ...script.dataset }));
}
