// A proxy for a browser under test. Its start page loads some links in frames, again and again, and after each round
// the proxy prints the links that the browser did not show.
import { createServer } from 'node:http';

const START_PAGE = `<body><script>
  const links = ${process.argv[2]};
  let shown;
  addEventListener('message', ({ source }) => shown.add(source));
  (async () => {
    for (let round = 0; round < 200; round++) {
      shown = new Set();
      const frames = links.map((src) => Object.assign(document.createElement('iframe'), { src }));
      document.body.replaceChildren(...frames);
      await new Promise((resolve) => setTimeout(resolve, 1000 + 100 * round));
      const missing = links.filter((_, at) => !shown.has(frames[at].contentWindow));
      await fetch('/missing?' + encodeURIComponent(JSON.stringify(missing)));
    }
  })();
</script>`;

createServer(({ url }, response) => {
  const [place, missing] = url.split('?');
  if (place === 'http://start.test/missing') console.log(decodeURIComponent(missing));
  response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' });
  response.end(place === 'http://start.test/' ? START_PAGE : '<script>parent.postMessage(1, "*")</script>');
}).listen(3128, '127.0.0.1', () => console.log('null'));
