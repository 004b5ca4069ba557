const vec3 HORIZON = vec3(0.78, 0.82, 0.87);
const vec3 ZENITH = vec3(0.30, 0.50, 0.84);
const vec3 NADIR = vec3(0.50, 0.55, 0.63);

vec3 sky(vec3 direction) {
    float away = 1.0 - abs(direction.y);
    return mix(direction.y > 0.0 ? ZENITH : NADIR, HORIZON, away * away * away);
}
