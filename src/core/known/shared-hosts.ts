/**
 * Hosts that look like one tenant of a public suffix or platform, but serve many users under different paths. They and
 * their subdomains are kept off the list, except for the tenants of any platform that is below one of them.
 */
export const SHARED_HOSTS: string = `
googleapis.com githubusercontent.com withgoogle.com withyoutube.com googlecode.com
{1,2,3,4}.bp.blogspot.com bp.blogspot.com files.wordpress.com public-api.wordpress.com
{lh3,lh4,lh5,lh6,lh7-us,lh7-rt,yt3,play-lh,blogger,docs,drive,sites,script,mail-attachment}.googleusercontent.com
{clients2,ci3,ci4,ci5,ci6,apps,translate,webcache,themes}.googleusercontent.com
{media,assets,va.media}.tumblr.com
# Edge names that big sites' own names point to
akadns.net akamai.net akamaiedge.net akamaihd.net akamaized.net edgekey.net edgesuite.net akamaiorigin.net
map.fastly.net cdn.cloudflare.net tm-azurefd.net office365.com
# Reverse lookups and resolvers' own names
in-addr.arpa home.arpa ipv4only.arpa resolver.arpa service.arpa
`;
